provider "aws" {}

resource "aws_iam_policy" "jobs" {
  name = "jobs"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sqs:SendMessage", Resource = "*" }]
  })
}

resource "aws_sqs_queue" "jobs" {
  name             = "jobs"
  delay_seconds    = 5
  max_message_size = 262144
}

resource "aws_cloudwatch_log_group" "jobs" {
  name              = "/jobs"
  retention_in_days = 30
}

resource "aws_dynamodb_table" "jobs" {
  name           = "jobs"
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5

  attribute {
    name = "id"
    type = "S"
  }
}
