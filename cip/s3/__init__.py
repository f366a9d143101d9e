"""All access to S3, for input and for results. No other package imports boto3."""
