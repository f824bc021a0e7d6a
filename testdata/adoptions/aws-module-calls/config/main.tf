provider "aws" {}

locals {
  workloads = yamldecode(file("${path.module}/workloads.yaml"))
  tags      = { Team = "data" }
}

module "workload" {
  source   = "./modules/workload"
  for_each = local.workloads

  name          = each.key
  log_retention = try(each.value.retention, null)
  log_tags      = try(each.value.log_tags, {})
  role          = try(each.value.role, {})
  permissions   = each.value.permissions
  tags          = local.tags
}

module "audit" {
  source = "./modules/workload"

  name        = "audit"
  permissions = [{ sid = "Read", actions = ["logs:GetLogEvents"] }]
  tags        = local.tags
}
