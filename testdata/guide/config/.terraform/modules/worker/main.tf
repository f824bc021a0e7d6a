# Written for docs/guide.md in the style of public modules. It is in no registry.

variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "role_path" {
  type    = string
  default = null
}

variable "queue" {
  type    = any
  default = {}
}

variable "log_retention_days" {
  type    = number
  default = 14
}

resource "aws_iam_role" "this" {
  count = var.create ? 1 : 0

  name = var.name
  path = var.role_path
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_sqs_queue" "this" {
  count = var.create ? 1 : 0

  name                       = var.name
  visibility_timeout_seconds = try(var.queue.timeout_minutes, 1) * 60
  message_retention_seconds  = try(var.queue.retention_days, 4) * 86400
}

resource "aws_cloudwatch_log_group" "this" {
  count = var.create ? 1 : 0

  name              = "/worker/${var.name}"
  retention_in_days = var.log_retention_days
}
