provider "kubernetes" {}

locals {
  labels = { team = "data" }
}

resource "kubernetes_role_v1" "runner" {
  metadata {
    name   = "runner"
    labels = local.labels
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get", "delete"]
  }
}

resource "kubernetes_resource_quota_v1" "budget" {
  metadata {
    name   = "budget"
    labels = local.labels
  }
  spec {
    hard = {
      pods           = 20
      "requests.cpu" = "4"
    }
  }
}

resource "kubernetes_limit_range_v1" "defaults" {
  metadata { name = "defaults" }
  spec {
    limit {
      type    = "Container"
      default = { memory = "256Mi" }
    }
  }
}

resource "kubernetes_network_policy_v1" "jobs" {
  metadata { name = "jobs" }
  spec {
    pod_selector {}
    policy_types = ["Ingress"]
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "worker" {
  metadata { name = "worker" }
  spec {
    max_replicas = 5
    scale_target_ref {
      kind = "Deployment"
      name = "worker"
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "worker" {
  metadata { name = "worker" }
  spec {
    max_unavailable = "1"
    selector {
      match_labels = { app = "workers" }
    }
  }
}

resource "kubernetes_config_map_v1" "job" {
  metadata { name = "job" }
  data = {
    "run.sh" = <<-SH
      set -e
      extract --since "$${SINCE}"
    SH
    "job.json" = jsonencode({
      retries = 2
      steps   = ["extract", "load"]
    })
  }
}
