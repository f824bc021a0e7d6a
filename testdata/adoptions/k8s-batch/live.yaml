apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runner, labels: {team: data, tier: batch}}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: budget, labels: {team: data}}
spec:
  hard: {pods: "40", requests.cpu: "4", requests.memory: 16Gi}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, annotations: {example.com/owner: data}}
spec:
  limits:
    - {type: Container, default: {memory: 512Mi}, max: {memory: 2Gi}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: jobs}
spec:
  podSelector: {matchLabels: {app: worker}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: scheduler}}}]
      ports: [{port: 8080, protocol: TCP}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec:
  minReplicas: 2
  maxReplicas: 12
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: worker}
spec:
  maxUnavailable: 25%
  selector: {matchLabels: {app: worker}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: job}
data:
  run.sh: |
    set -eu
    extract --since "${SINCE}"
      load --all
  job.json: '{"retries":5,"steps":["extract","check","load"]}'
