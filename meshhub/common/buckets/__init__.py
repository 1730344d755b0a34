"""Objects in S3, Google Cloud Storage and Azure Blob Storage. Nothing else in the hub touches the network."""
