variable "env" {
  default = "dev"
}

locals {
  size   = 3
  queues = yamldecode(file("${path.module}/queues.yaml"))
}

resource "terraform_data" "sized" {
  input = local.size
}

resource "terraform_data" "named" {
  input = "${var.env}-orders"
}

resource "terraform_data" "tagged" {
  input = { Env = var.env, Team = "shop" }
}

resource "terraform_data" "policy" {
  input = jsonencode({
    Statement = [{ Effect = "Allow", Action = "sqs:SendMessage", Resource = var.env }]
  })
}

resource "terraform_data" "queue" {
  for_each = local.queues

  input = each.value.delay
}
