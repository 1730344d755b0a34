"""What Python assembles from declared facts and query rows."""
