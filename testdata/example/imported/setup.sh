# lab: --aws
# Four hand-made objects are imported. Afterwards an autoscaler and a person each change one.
python - <<'PY'
import boto3, json
boto3.client('iam').create_policy(PolicyName='jobs', Path='/batch/', PolicyDocument=json.dumps(
    {'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': 'sqs:SendMessage', 'Resource': '*'}]}))
boto3.client('sqs').create_queue(QueueName='jobs', Attributes={'DelaySeconds': '15', 'MaximumMessageSize': '262144'})
boto3.client('logs').create_log_group(logGroupName='/jobs')
boto3.client('logs').put_retention_policy(logGroupName='/jobs', retentionInDays=30)
boto3.client('dynamodb').create_table(TableName='jobs', KeySchema=[{'AttributeName': 'id', 'KeyType': 'HASH'}],
    AttributeDefinitions=[{'AttributeName': 'id', 'AttributeType': 'S'}],
    ProvisionedThroughput={'ReadCapacityUnits': 5, 'WriteCapacityUnits': 5})
PY
$TF import aws_iam_policy.jobs arn:aws:iam::123456789012:policy/batch/jobs
$TF import aws_sqs_queue.jobs https://sqs.us-east-1.amazonaws.com/123456789012/jobs
$TF import aws_cloudwatch_log_group.jobs /jobs
$TF import aws_dynamodb_table.jobs jobs
python - <<'PY'
import boto3
boto3.client('logs').put_retention_policy(logGroupName='/jobs', retentionInDays=365)
boto3.client('dynamodb').update_table(TableName='jobs',
    ProvisionedThroughput={'ReadCapacityUnits': 40, 'WriteCapacityUnits': 5})
PY
