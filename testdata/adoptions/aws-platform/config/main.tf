provider "aws" {}

variable "stage" {
  type    = string
  default = "stage"
}

locals {
  ports = {
    http  = 80
    https = 443
  }
  topics = {
    alerts = { title = "Alerts" }
    audit  = { title = "Audit" }
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.40.0.0/16"
  tags = {
    Name = "platform-${var.stage}" # shown in the console
    Team = "platform"              # billed to this team
    Old  = "yes"
  }
}

resource "aws_security_group" "edge" {
  name   = "edge"
  vpc_id = aws_vpc.main.id

  dynamic "ingress" {
    for_each = local.ports
    content {
      description = ingress.key
      protocol    = "tcp"
      from_port   = ingress.value
      to_port     = ingress.value
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}

resource "aws_sns_topic" "this" {
  for_each     = local.topics
  name         = "${var.stage}-${each.key}"
  display_name = each.value.title
}

resource "aws_iam_policy" "reader" {
  name   = "reader"
  policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [
        { "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*" }
      ]
    }
  JSON
}

data "aws_iam_policy_document" "writer" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = ["*"]
  }
}

resource "aws_iam_policy" "writer" {
  name   = "writer"
  policy = data.aws_iam_policy_document.writer.json
}

resource "aws_cloudwatch_event_rule" "nightly" {
  name                = "nightly"
  schedule_expression = "cron(0 2 * * ? *)"
}

resource "aws_dynamodb_table" "sessions" {
  name     = "sessions"
  hash_key = "id"

  attribute {
    name = "id"
    type = "S"
  }
}

module "logs" {
  source = "./modules/stream"
  name   = "/platform/app"
}

module "audit" {
  source = "./modules/stream"
  name   = "/platform/audit"
}
