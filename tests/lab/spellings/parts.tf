# Objects with their parts. spellings.py applies this, loses the state, and imports it all again from a listing of the parents.

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })

  parents = [
    aws_subnet.this[0],
    aws_subnet.this[1],
    aws_vpc.this,
    aws_internet_gateway.this,
    aws_route_table.this,
    aws_network_acl.this,
    aws_security_group.this,
    aws_route53_zone.this,
    aws_iam_role.this,
    aws_iam_user.this,
    aws_iam_group.this,
    aws_iam_policy.this,
    aws_kms_key.this,
    aws_secretsmanager_secret.this,
    aws_s3_bucket.this,
    aws_ecr_repository.this,
    aws_ecs_cluster.this,
    aws_sqs_queue.this,
    aws_sns_topic.this,
    aws_cloudwatch_event_rule.this,
    aws_cloudwatch_log_group.this,
    # objects.py makes the function.
    { arn = "arn:aws:lambda:us-east-1:123456789012:function:lab" },
  ]
}

output "listing" {
  value = [for parent in local.parents : { ResourceARN = parent.arn, Tags = try(parent.tags, null) }]
}

resource "aws_vpc" "this" {
  cidr_block = "10.9.0.0/16"
  tags       = { Name = "parts" }
}

resource "aws_subnet" "this" {
  count      = 2
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.9.${count.index}.0/24"
  tags       = { Name = "parts-${count.index}" }
}

resource "aws_internet_gateway" "this" {
  tags = { Name = "parts" }
}

resource "aws_internet_gateway_attachment" "this" {
  internet_gateway_id = aws_internet_gateway.this.id
  vpc_id              = aws_vpc.this.id
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
  tags   = { Name = "parts" }
}

resource "aws_route" "this" {
  route_table_id         = aws_route_table.this.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

resource "aws_route_table_association" "this" {
  count          = 2
  subnet_id      = element(aws_subnet.this[*].id, count.index)
  route_table_id = aws_route_table.this.id
}

resource "aws_network_acl" "this" {
  vpc_id = aws_vpc.this.id
  tags   = { Name = "parts" }
}

resource "aws_network_acl_rule" "this" {
  network_acl_id = aws_network_acl.this.id
  rule_number    = 100
  protocol       = "tcp"
  rule_action    = "allow"
  cidr_block     = "10.0.0.0/8"
  from_port      = 443
  to_port        = 443
}

resource "aws_security_group" "this" {
  name   = "parts"
  vpc_id = aws_vpc.this.id
  tags   = { Name = "parts" }
}

resource "aws_security_group_rule" "ranges" {
  security_group_id = aws_security_group.this.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_security_group_rule" "itself" {
  security_group_id = aws_security_group.this.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 80
  to_port           = 80
  self              = true
}

resource "aws_route53_zone" "this" {
  name = "parts.example"
  tags = { Name = "parts" }
}

resource "aws_route53_record" "this" {
  zone_id = aws_route53_zone.this.zone_id
  name    = "www.parts.example"
  type    = "A"
  ttl     = 60
  records = ["192.0.2.1"]
}

resource "aws_iam_role" "this" {
  name_prefix        = "parts-"
  assume_role_policy = local.trust
}

resource "aws_iam_user" "this" {
  name = "parts"
}

resource "aws_iam_group" "this" {
  name = "parts"
}

resource "aws_iam_policy" "this" {
  name   = "parts"
  policy = local.policy
}

resource "aws_iam_role_policy" "this" {
  role   = aws_iam_role.this.name
  name   = "inline"
  policy = local.policy
}

resource "aws_iam_role_policy_attachment" "this" {
  role       = aws_iam_role.this.name
  policy_arn = aws_iam_policy.this.arn
}

resource "aws_iam_user_policy" "this" {
  user   = aws_iam_user.this.name
  name   = "inline"
  policy = local.policy
}

resource "aws_iam_user_policy_attachment" "this" {
  user       = aws_iam_user.this.name
  policy_arn = aws_iam_policy.this.arn
}

resource "aws_iam_group_policy" "this" {
  group  = aws_iam_group.this.name
  name   = "inline"
  policy = local.policy
}

resource "aws_iam_group_policy_attachment" "this" {
  group      = aws_iam_group.this.name
  policy_arn = aws_iam_policy.this.arn
}

resource "aws_kms_key" "this" {
  tags = { Name = "parts" }
}

resource "aws_kms_alias" "this" {
  name          = "alias/parts"
  target_key_id = aws_kms_key.this.key_id
}

resource "aws_secretsmanager_secret" "this" {
  name = "parts"
}

resource "aws_secretsmanager_secret_policy" "this" {
  secret_arn = aws_secretsmanager_secret.this.arn
  policy     = local.policy
}

resource "aws_s3_bucket" "this" {
  bucket = "parts"
}

resource "aws_s3_bucket_policy" "this" {
  bucket = aws_s3_bucket.this.id
  policy = local.policy
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  bucket            = aws_s3_bucket.this.id
  block_public_acls = true
}

resource "aws_s3_bucket_ownership_controls" "this" {
  bucket = aws_s3_bucket.this.id
  rule {
    object_ownership = "BucketOwnerPreferred"
  }
}

resource "aws_s3_bucket_cors_configuration" "this" {
  bucket = aws_s3_bucket.this.id
  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["*"]
  }
}

resource "aws_s3_bucket_website_configuration" "this" {
  bucket = aws_s3_bucket.this.id
  index_document {
    suffix = "index.html"
  }
}

resource "aws_s3_bucket_acl" "this" {
  bucket = aws_s3_bucket.this.id
  acl    = "private"
}

resource "aws_s3_bucket_server_side_encryption_configuration" "this" {
  bucket = aws_s3_bucket.this.id
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "AES256"
    }
  }
}

resource "aws_ecr_repository" "this" {
  name = "parts"
}

resource "aws_ecr_repository_policy" "this" {
  repository = aws_ecr_repository.this.name
  policy     = local.policy
}

resource "aws_ecs_cluster" "this" {
  name = "parts"
}

resource "aws_ecs_service" "this" {
  name            = "web"
  cluster         = aws_ecs_cluster.this.id
  task_definition = "lab:1"

  network_configuration {
    subnets         = aws_subnet.this[*].id
    security_groups = [aws_security_group.this.id]
  }
}

resource "aws_sqs_queue" "this" {
  name = "parts"
}

resource "aws_sqs_queue_policy" "this" {
  queue_url = aws_sqs_queue.this.url
  policy    = local.policy
}

resource "aws_sns_topic" "this" {
  name = "parts"
}

resource "aws_sns_topic_policy" "this" {
  arn    = aws_sns_topic.this.arn
  policy = local.policy
}

resource "aws_cloudwatch_event_rule" "this" {
  name                = "parts"
  schedule_expression = "rate(1 day)"
}

resource "aws_cloudwatch_event_target" "this" {
  rule      = aws_cloudwatch_event_rule.this.name
  target_id = "queue"
  arn       = aws_sqs_queue.this.arn
}

resource "aws_cloudwatch_log_group" "this" {
  name = "/parts"
}

resource "aws_cloudwatch_log_stream" "this" {
  log_group_name = aws_cloudwatch_log_group.this.name
  name           = "first"
}

resource "aws_cloudwatch_log_metric_filter" "this" {
  log_group_name = aws_cloudwatch_log_group.this.name
  name           = "errors"
  pattern        = "ERROR"
  metric_transformation {
    name      = "errors"
    namespace = "parts"
    value     = "1"
  }
}

resource "aws_lambda_permission" "this" {
  function_name = "lab"
  statement_id  = "topic"
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
}

resource "aws_lambda_alias" "this" {
  function_name    = "lab"
  name             = "live"
  function_version = "$LATEST"
}
