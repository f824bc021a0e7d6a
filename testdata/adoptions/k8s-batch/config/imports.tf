import {
  to = kubernetes_role_v1.runner
  id = "default/runner"
}

import {
  to = kubernetes_resource_quota_v1.budget
  id = "default/budget"
}

import {
  to = kubernetes_limit_range_v1.defaults
  id = "default/defaults"
}

import {
  to = kubernetes_network_policy_v1.jobs
  id = "default/jobs"
}

import {
  to = kubernetes_horizontal_pod_autoscaler_v2.worker
  id = "default/worker"
}

import {
  to = kubernetes_pod_disruption_budget_v1.worker
  id = "default/worker"
}

import {
  to = kubernetes_config_map_v1.job
  id = "default/job"
}
