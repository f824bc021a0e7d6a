provider "aws" {}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
  read = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "aws_vpc" "core" {
  cidr_block = "10.40.0.0/16"
  tags       = { Name = "core" }
}

resource "aws_ec2_tag" "team" {
  resource_id = aws_vpc.core.id
  key         = "Team"
  value       = "web"
}

resource "aws_internet_gateway" "core" {
  vpc_id = aws_vpc.core.id
}

resource "aws_route_table" "inline" {
  vpc_id = aws_vpc.core.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.core.id
  }
}

resource "aws_route_table" "bare" {
  vpc_id = aws_vpc.core.id
}

resource "aws_route" "office" {
  for_each               = { inline = aws_route_table.inline.id, bare = aws_route_table.bare.id }
  route_table_id         = each.value
  destination_cidr_block = "192.0.2.0/24"
  gateway_id             = aws_internet_gateway.core.id
}

resource "aws_security_group" "inline" {
  name   = "inline"
  vpc_id = aws_vpc.core.id
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.40.0.0/16"]
  }
}

resource "aws_security_group" "bare" {
  name   = "bare"
  vpc_id = aws_vpc.core.id
}

resource "aws_vpc_security_group_ingress_rule" "https" {
  for_each          = { inline = aws_security_group.inline.id, bare = aws_security_group.bare.id }
  security_group_id = each.value
  from_port         = 443
  to_port           = 443
  ip_protocol       = "tcp"
  cidr_ipv4         = "10.41.0.0/24"
}

resource "aws_vpc_security_group_egress_rule" "all" {
  security_group_id = aws_security_group.bare.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

resource "aws_security_group_rule" "peer" {
  security_group_id        = aws_security_group.bare.id
  type                     = "ingress"
  from_port                = 5432
  to_port                  = 5432
  protocol                 = "tcp"
  source_security_group_id = aws_security_group.inline.id
  description              = "from the app"
}

resource "aws_security_group_rule" "self" {
  security_group_id = aws_security_group.bare.id
  type              = "ingress"
  from_port         = 0
  to_port           = 0
  protocol          = "all"
  self              = true
}

resource "aws_network_acl" "bare" {
  vpc_id = aws_vpc.core.id
}

resource "aws_network_acl_rule" "web" {
  network_acl_id = aws_network_acl.bare.id
  rule_number    = 100
  protocol       = "tcp"
  rule_action    = "allow"
  cidr_block     = "10.0.0.0/8"
  from_port      = 80
  to_port        = 80
}

resource "aws_iam_policy" "read" {
  name   = "read"
  policy = local.read
}

resource "aws_iam_role" "inline" {
  name                = "inline"
  assume_role_policy  = local.trust
  managed_policy_arns = []
  inline_policy {
    name   = "own"
    policy = local.read
  }
}

resource "aws_iam_role" "bare" {
  name               = "bare"
  assume_role_policy = local.trust
}

resource "aws_iam_role_policy_attachment" "read" {
  for_each   = { inline = aws_iam_role.inline.name, bare = aws_iam_role.bare.name }
  role       = each.value
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_role_policy" "read" {
  for_each = { inline = aws_iam_role.inline.name, bare = aws_iam_role.bare.name }
  role     = each.value
  name     = "read"
  policy   = local.read
}

resource "aws_s3_bucket" "audit" {
  bucket = "acme-audit"
}

resource "aws_s3_bucket" "logs" {
  bucket = "acme-logs"
}

resource "aws_s3_bucket_versioning" "audit" {
  bucket = aws_s3_bucket.audit.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_policy" "audit" {
  bucket = aws_s3_bucket.audit.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Deny", Principal = "*", Action = "s3:DeleteObject", Resource = "${aws_s3_bucket.audit.arn}/*" }]
  })
}

resource "aws_s3_bucket_server_side_encryption_configuration" "audit" {
  bucket = aws_s3_bucket.audit.id
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "aws:kms"
    }
  }
}

resource "aws_s3_bucket_cors_configuration" "audit" {
  bucket = aws_s3_bucket.audit.id
  cors_rule {
    allowed_methods = ["PUT", "GET"]
    allowed_origins = ["https://example.com"]
  }
}

resource "aws_s3_bucket_website_configuration" "audit" {
  bucket = aws_s3_bucket.audit.id
  index_document {
    suffix = "index.html"
  }
}

resource "aws_sqs_queue" "dead" {
  name = "dead"
}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}

resource "aws_sqs_queue_redrive_policy" "jobs" {
  queue_url      = aws_sqs_queue.jobs.id
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 4 })
}

resource "aws_sns_topic" "alerts" {
  name = "alerts"
}

resource "aws_sns_topic_policy" "alerts" {
  arn = aws_sns_topic.alerts.arn
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "events.amazonaws.com" }, Action = "sns:Publish", Resource = aws_sns_topic.alerts.arn }]
  })
}
