# lab: --aws
# Hand-made objects behind dynamic blocks, for_each, a module, a heredoc and a policy document.
python - <<'PY' >imports.txt
import boto3, json
ec2, sns, iam, logs = map(boto3.client, ['ec2', 'sns', 'iam', 'logs'])
vpc = ec2.create_vpc(CidrBlock='10.40.0.0/16')['Vpc']['VpcId']
ec2.create_tags(Resources=[vpc], Tags=[{'Key': k, 'Value': v} for k, v in
    {'Name': 'platform-staging', 'Team': 'core-platform', 'CostCentre': '7001'}.items()])
group = ec2.create_security_group(GroupName='edge', Description='The edge', VpcId=vpc)['GroupId']
ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[
    {'IpProtocol': 'tcp', 'FromPort': port, 'ToPort': port, 'IpRanges': [{'CidrIp': '10.0.0.0/8', 'Description': name}]}
    for name, port in {'http': 8080, 'https': 443, 'metrics': 9102}.items()])
print('aws_vpc.main', vpc)
print('aws_security_group.edge', group)
for key, title in {'alerts': 'Pages', 'audit': 'Audit'}.items():
    print(f'aws_sns_topic.this["{key}"]', sns.create_topic(Name=f'staging-{key}', Attributes={'DisplayName': title})['TopicArn'])
for name, actions in {'reader': ['s3:GetObject', 's3:ListBucket'], 'writer': ['sqs:SendMessage', 'sqs:GetQueueUrl']}.items():
    document = json.dumps({'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': actions, 'Resource': '*'}]})
    print(f'aws_iam_policy.{name}', iam.create_policy(PolicyName=name, PolicyDocument=document)['Policy']['Arn'])
boto3.client('events').put_rule(Name='nightly', ScheduleExpression='cron(0 3 * * ? *)', Description='Runs the "nightly" ${job}')
print('aws_cloudwatch_event_rule.nightly', 'nightly')
boto3.client('dynamodb').create_table(TableName='sessions', BillingMode='PAY_PER_REQUEST',
    KeySchema=[{'AttributeName': 'id', 'KeyType': 'HASH'}, {'AttributeName': 'at', 'KeyType': 'RANGE'}],
    AttributeDefinitions=[{'AttributeName': 'id', 'AttributeType': 'S'}, {'AttributeName': 'at', 'AttributeType': 'N'}])
print('aws_dynamodb_table.sessions', 'sessions')
for module, name, days in [('logs', '/platform/app', 30), ('audit', '/platform/audit', 365)]:
    logs.create_log_group(logGroupName=name)
    logs.put_retention_policy(logGroupName=name, retentionInDays=days)
    print(f'module.{module}.aws_cloudwatch_log_group.this', name)
PY
while read -r address id; do
  printf 'import {\n  to = %s\n  id = "%s"\n}\n' "$address" "$id"
done <imports.txt >imports.tf
