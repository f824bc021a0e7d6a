import {
  to = module.worker.aws_iam_role.this[0]
  id = "jobs-prod"
}

import {
  to = module.worker.aws_sqs_queue.this[0]
  id = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs-prod"
}

import {
  to = module.worker.aws_cloudwatch_log_group.this[0]
  id = "/worker/jobs-prod"
}

import {
  to = aws_dynamodb_table.jobs
  id = "jobs-prod"
}
