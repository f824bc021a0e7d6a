# One entry for each job.
ingest:
  retention: 14 # days
  permissions:
    - sid: Read
      actions: ["s3:GetObject"]
export:
  permissions:
    - sid: Write
      actions: ["s3:PutObject"]
