"""`meshhub radar`: the model steps that plain code could replace."""
