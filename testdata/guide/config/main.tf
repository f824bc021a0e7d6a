provider "aws" {}

variable "env" {
  default = "prod"
}

module "worker" {
  source  = "registry.example.com/acme/worker/aws"
  version = "1.0.0"

  name               = "jobs-${var.env}"
  log_retention_days = 30
}

resource "aws_dynamodb_table" "jobs" {
  name           = "jobs-${var.env}"
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5

  attribute {
    name = "id"
    type = "S"
  }
}
