variable "name" {
  type = string
}

variable "tags" {
  type    = map(string)
  default = {}
}

variable "log_suffix" {
  type    = string
  default = "main"
}

variable "log_retention" {
  type    = number
  default = null
}

variable "log_tags" {
  type    = map(string)
  default = {}
}

variable "role" {
  type = object({
    description   = optional(string)
    path          = optional(string, "/")
    session_hours = optional(number, 1)
  })
  default = {}
}

variable "permissions" {
  type = any
}

resource "aws_cloudwatch_log_group" "this" {
  name              = format("/workloads/%s/%s", var.name, var.log_suffix)
  retention_in_days = coalesce(var.log_retention, 30)
  tags              = merge({ Name = var.name }, var.tags, var.log_tags)
}

resource "aws_iam_role" "this" {
  name                 = var.name
  description          = var.role.description
  path                 = var.role.path
  max_session_duration = var.role.session_hours * 3600
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs-tasks.amazonaws.com" } }]
  })
}

data "aws_iam_policy_document" "this" {
  dynamic "statement" {
    for_each = var.permissions

    content {
      sid       = try(statement.value.sid, null)
      actions   = statement.value.actions
      resources = try(statement.value.resources, ["*"])
    }
  }
}

resource "aws_iam_role_policy" "this" {
  name   = "permissions"
  role   = aws_iam_role.this.name
  policy = data.aws_iam_policy_document.this.json
}
