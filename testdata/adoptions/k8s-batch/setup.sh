# lab: --k8s
# engine: tofu
# Hand-made objects behind one-line blocks, shared labels, a heredoc and jsonencode.
kubectl create -f "$CASE/live.yaml"
