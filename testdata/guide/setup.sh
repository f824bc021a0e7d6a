# lab: --aws
# The hand-made objects that config/imports.tf names. story.sh goes on from here.
python - <<'PY'
import boto3, json
boto3.client('iam').create_role(RoleName='jobs-prod', Path='/batch/', AssumeRolePolicyDocument=json.dumps(
    {'Version': '2012-10-17',
     'Statement': [{'Effect': 'Allow', 'Action': 'sts:AssumeRole', 'Principal': {'Service': 'lambda.amazonaws.com'}}]}))
boto3.client('sqs').create_queue(QueueName='jobs-prod', Attributes={'VisibilityTimeout': '300', 'MaximumMessageSize': '262144'})
boto3.client('logs').create_log_group(logGroupName='/worker/jobs-prod')
boto3.client('logs').put_retention_policy(logGroupName='/worker/jobs-prod', retentionInDays=90)
boto3.client('dynamodb').create_table(TableName='jobs-prod', KeySchema=[{'AttributeName': 'id', 'KeyType': 'HASH'}],
    AttributeDefinitions=[{'AttributeName': 'id', 'AttributeType': 'S'}],
    ProvisionedThroughput={'ReadCapacityUnits': 5, 'WriteCapacityUnits': 5})
PY
