#!/usr/bin/env bash
# Plays docs/guide.md in the lab, and writes its plans into plans/. It needs tftriage on PATH:
#   tests/lab/record testdata/guide "$PWD/testdata/guide/story.sh"
set -euo pipefail

plan() {
  local json=$CASE/plans/$1; shift
  mkdir -p "$(dirname "$json")"
  $TF plan -no-color -out=tfplan "$@"
  $TF show -json tfplan >"$json"
}

by_hand() { python -c "import boto3; $1"; }
keep_logs() { by_hand "boto3.client('logs').put_retention_policy(logGroupName='/worker/$1', retentionInDays=$2)"; }

plan imported.json
tftriage fix "$CASE/plans/imported.json" --all --write
$TF apply -no-color -auto-approve
rm imports.tf
plan fixed.json

keep_logs jobs-prod 365
by_hand "boto3.client('dynamodb').update_table(TableName='jobs-prod',
    ProvisionedThroughput={'ReadCapacityUnits': 40, 'WriteCapacityUnits': 5})"
plan drifted.json
tftriage record "$CASE/plans/drifted.json"
tftriage decide aws_dynamodb_table.jobs read_capacity --as ignore --owner autoscaling
tftriage decide '*' retention_in_days --as code
tftriage fix "$CASE/plans/drifted.json" --write
$TF apply -no-color -auto-approve -refresh-only
plan settled.json

by_hand "boto3.client('sqs').set_queue_attributes(Attributes={'MessageRetentionPeriod': '1209600'},
    QueueUrl='https://sqs.us-east-1.amazonaws.com/123456789012/jobs-prod')"
git apply "$CASE/pull-request.patch"
plan pull-request.json
$TF apply -no-color tfplan

cp "$CASE"/environments/* .
plan nightly/prod/plan.json
$TF workspace new dev
$TF apply -no-color -auto-approve -var-file=dev.tfvars
keep_logs jobs-dev 7
plan nightly/dev/plan.json -var-file=dev.tfvars
