# lab: --aws
# The README's example: a block that was renamed, a role's policies with two owners, and a hand edit.
sed -i 's/"order_events"/"orders"/' main.tf
$TF apply -no-color -auto-approve
cp "$CASE/config/main.tf" .
python -c "import boto3; boto3.client('logs').put_retention_policy(logGroupName='/api', retentionInDays=365)"
