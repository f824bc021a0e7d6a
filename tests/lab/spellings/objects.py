"""Makes one object of every kind that moto can, for spellings.py.

A classic load balancer is left out, since what moto says of it crashes the provider.
"""

import io
import json
import sys
import zipfile
from collections.abc import Callable
from functools import cache
from typing import Any

import boto3  # type: ignore[import-not-found,import-untyped,unused-ignore]
import jmespath  # type: ignore[import-not-found,import-untyped,unused-ignore]

REGION, ACCOUNT = "us-east-1", "123456789012"
POLICY = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]})
TRUST = json.dumps(
    {
        "Version": "2012-10-17",
        "Statement": [
            {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda.amazonaws.com"}}
        ],
    }
)
ROLE = f"arn:aws:iam::{ACCOUNT}:role/lab"

arns: list[str] = []


@cache
def client(service: str) -> Any:
    return boto3.client(service)


def call(operation: str, path: str = "", **arguments: Any) -> Any:
    """Calls `service.method` and gives the part of its answer at `path`, or nothing if moto cannot."""
    service, method = operation.split(".")
    try:
        answer = getattr(client(service), method)(**arguments)
    except Exception as error:  # noqa: BLE001 - one kind that moto lacks must not cost the others
        print(f"not made: {operation}: {str(error)[:160]!r}", file=sys.stderr)
        return None
    return jmespath.search(path, answer) if path else True


def make(operation: str, path: str, **arguments: Any) -> Any:
    """For a call whose answer has the ARN at `path`."""
    arn = call(operation, path, **arguments)
    if arn:
        arns.append(arn)
    return arn


def make_as(arn: str, operation: str, path: str = "", **arguments: Any) -> Any:
    """For a call whose answer has no ARN. `arn` is `SERVICE:RESOURCE`, with `{}` for the value at `path`."""
    made = call(operation, path, **arguments)
    if made:
        service, resource = arn.split(":", 1)
        arns.append(f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource.format(made)}")
    return made


def ec2(kind: str, method: str, path: str, **arguments: Any) -> Any:
    return make_as(f"ec2:{kind}/{{}}", f"ec2.{method}", path, **arguments)


def zipped() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("app.py", "def handler(event, context): pass")
    return archive.getvalue()


class Network:
    """What most other objects need."""

    def __init__(self) -> None:
        self.vpc = ec2("vpc", "create_vpc", "Vpc.VpcId", CidrBlock="10.0.0.0/16")
        self.subnets = [
            ec2("subnet", "create_subnet", "Subnet.SubnetId", VpcId=self.vpc, CidrBlock=cidr, AvailabilityZone=zone)
            for cidr, zone in [("10.0.1.0/24", "us-east-1a"), ("10.0.2.0/24", "us-east-1b")]
        ]
        self.group = ec2(
            "security-group", "create_security_group", "GroupId", GroupName="lab", Description="lab", VpcId=self.vpc
        )


def network(net: Network) -> None:
    vpc, subnet = net.vpc, net.subnets[0]
    ec2("carrier-gateway", "create_carrier_gateway", "CarrierGateway.CarrierGatewayId", VpcId=vpc)
    ec2(
        "dhcp-options",
        "create_dhcp_options",
        "DhcpOptions.DhcpOptionsId",
        DhcpConfigurations=[{"Key": "domain-name", "Values": ["lab"]}],
    )
    ec2(
        "egress-only-internet-gateway",
        "create_egress_only_internet_gateway",
        "EgressOnlyInternetGateway.EgressOnlyInternetGatewayId",
        VpcId=vpc,
    )
    ec2("internet-gateway", "create_internet_gateway", "InternetGateway.InternetGatewayId")
    address = ec2("elastic-ip", "allocate_address", "AllocationId", Domain="vpc")
    ec2("natgateway", "create_nat_gateway", "NatGateway.NatGatewayId", SubnetId=subnet, AllocationId=address)
    ec2("network-acl", "create_network_acl", "NetworkAcl.NetworkAclId", VpcId=vpc)
    ec2("network-interface", "create_network_interface", "NetworkInterface.NetworkInterfaceId", SubnetId=subnet)
    ec2(
        "prefix-list",
        "create_managed_prefix_list",
        "PrefixList.PrefixListId",
        PrefixListName="lab",
        MaxEntries=2,
        AddressFamily="IPv4",
    )
    ec2("route-table", "create_route_table", "RouteTable.RouteTableId", VpcId=vpc)
    ec2(
        "vpc-endpoint",
        "create_vpc_endpoint",
        "VpcEndpoint.VpcEndpointId",
        VpcId=vpc,
        ServiceName=f"com.amazonaws.{REGION}.s3",
    )
    ec2(
        "vpc-flow-log",
        "create_flow_logs",
        "FlowLogIds[0]",
        ResourceType="VPC",
        ResourceIds=[vpc],
        TrafficType="ALL",
        LogDestinationType="s3",
        LogDestination="arn:aws:s3:::lab",
    )
    peer = call("ec2.create_vpc", "Vpc.VpcId", CidrBlock="10.1.0.0/16")
    ec2(
        "vpc-peering-connection",
        "create_vpc_peering_connection",
        "VpcPeeringConnection.VpcPeeringConnectionId",
        VpcId=vpc,
        PeerVpcId=peer,
    )

    transit = ec2("transit-gateway", "create_transit_gateway", "TransitGateway.TransitGatewayId")
    ec2(
        "transit-gateway-route-table",
        "create_transit_gateway_route_table",
        "TransitGatewayRouteTable.TransitGatewayRouteTableId",
        TransitGatewayId=transit,
    )
    customer = ec2(
        "customer-gateway",
        "create_customer_gateway",
        "CustomerGateway.CustomerGatewayId",
        Type="ipsec.1",
        PublicIp="192.0.2.1",
        BgpAsn=65000,
    )
    gateway = ec2("vpn-gateway", "create_vpn_gateway", "VpnGateway.VpnGatewayId", Type="ipsec.1")
    ec2(
        "vpn-connection",
        "create_vpn_connection",
        "VpnConnection.VpnConnectionId",
        Type="ipsec.1",
        CustomerGatewayId=customer,
        VpnGatewayId=gateway,
    )
    make_as("networkmanager:global-network/{}", "networkmanager.create_global_network", "GlobalNetwork.GlobalNetworkId")

    make(
        "network-firewall.create_firewall",
        "Firewall.FirewallArn",
        FirewallName="lab",
        FirewallPolicyArn=f"arn:aws:network-firewall:{REGION}:{ACCOUNT}:firewall-policy/lab",
        VpcId=vpc,
        SubnetMappings=[{"SubnetId": subnet}],
    )
    make("vpc-lattice.create_service", "arn", name="lab", authType="NONE")
    make("vpc-lattice.create_service_network", "arn", name="lab", authType="NONE")


def balancers(net: Network) -> None:
    balancer = make("elbv2.create_load_balancer", "LoadBalancers[0].LoadBalancerArn", Name="lab", Subnets=net.subnets)
    target = make(
        "elbv2.create_target_group",
        "TargetGroups[0].TargetGroupArn",
        Name="lab",
        Protocol="HTTP",
        Port=80,
        VpcId=net.vpc,
    )
    forward = [{"Type": "forward", "TargetGroupArn": target}]
    listener = make(
        "elbv2.create_listener",
        "Listeners[0].ListenerArn",
        LoadBalancerArn=balancer,
        Protocol="HTTP",
        Port=80,
        DefaultActions=forward,
    )
    make(
        "elbv2.create_rule",
        "Rules[0].RuleArn",
        ListenerArn=listener,
        Priority=1,
        Actions=forward,
        Conditions=[{"Field": "path-pattern", "Values": ["/a"]}],
    )

    inner = call(
        "elbv2.create_load_balancer",
        "LoadBalancers[0].LoadBalancerArn",
        Name="inner",
        Type="network",
        Subnets=net.subnets,
    )
    ec2(
        "vpc-endpoint-service",
        "create_vpc_endpoint_service_configuration",
        "ServiceConfiguration.ServiceId",
        NetworkLoadBalancerArns=[inner],
    )


def names(net: Network) -> None:
    zone = call("route53.create_hosted_zone", "HostedZone.Id", Name="lab.example", CallerReference="1")
    check = call(
        "route53.create_health_check",
        "HealthCheck.Id",
        CallerReference="1",
        HealthCheckConfig={"Type": "HTTP", "IPAddress": "192.0.2.1", "Port": 80},
    )
    servers = call("route53.create_reusable_delegation_set", "DelegationSet.Id", CallerReference="1")
    for kind, made in [("hostedzone", zone), ("healthcheck", check), ("delegationset", servers)]:
        if made:
            arns.append(f"arn:aws:route53:::{kind}/{made.split('/')[-1]}")

    addresses = [{"SubnetId": subnet} for subnet in net.subnets]
    make(
        "route53resolver.create_resolver_endpoint",
        "ResolverEndpoint.Arn",
        CreatorRequestId="1",
        Name="lab",
        SecurityGroupIds=[net.group],
        Direction="INBOUND",
        IpAddresses=addresses,
    )
    make(
        "route53resolver.create_resolver_rule",
        "ResolverRule.Arn",
        CreatorRequestId="2",
        Name="lab",
        RuleType="SYSTEM",
        DomainName="lab.example",
    )
    make(
        "route53resolver.create_resolver_query_log_config",
        "ResolverQueryLogConfig.Arn",
        Name="lab",
        DestinationArn="arn:aws:s3:::lab",
        CreatorRequestId="3",
    )
    call("servicediscovery.create_http_namespace", Name="lab")
    namespace = call("servicediscovery.list_namespaces", "Namespaces[0].Id")
    make("servicediscovery.create_service", "Service.Arn", Name="lab", NamespaceId=namespace)


def edge(_: Network) -> None:
    make("acm.request_certificate", "CertificateArn", DomainName="lab.example", ValidationMethod="DNS")
    make(
        "acm-pca.create_certificate_authority",
        "CertificateAuthorityArn",
        CertificateAuthorityType="ROOT",
        CertificateAuthorityConfiguration={
            "KeyAlgorithm": "RSA_2048",
            "SigningAlgorithm": "SHA256WITHRSA",
            "Subject": {"CommonName": "lab"},
        },
    )
    make("appsync.create_graphql_api", "graphqlApi.arn", name="lab", authenticationType="API_KEY")

    rest = make_as("apigateway:/restapis/{}", "apigateway.create_rest_api", "id", name="lab")
    method = {
        "restApiId": rest,
        "resourceId": call("apigateway.get_resources", "items[0].id", restApiId=rest),
        "httpMethod": "GET",
    }
    call("apigateway.put_method", **method, authorizationType="NONE")
    call("apigateway.put_integration", **method, type="MOCK")
    make_as(
        f"apigateway:/restapis/{rest}/stages/live", "apigateway.create_deployment", restApiId=rest, stageName="live"
    )
    make_as("apigateway:/apikeys/{}", "apigateway.create_api_key", "id", name="lab")
    make_as("apigateway:/usageplans/{}", "apigateway.create_usage_plan", "id", name="lab")
    api = make_as("apigateway:/apis/{}", "apigatewayv2.create_api", "ApiId", Name="lab", ProtocolType="HTTP")
    make_as(f"apigateway:/apis/{api}/stages/live", "apigatewayv2.create_stage", ApiId=api, StageName="live")

    origin = {"Id": "lab", "DomainName": "lab.s3.amazonaws.com", "S3OriginConfig": {"OriginAccessIdentity": ""}}
    behaviour = {"TargetOriginId": "lab", "ViewerProtocolPolicy": "allow-all"}
    make(
        "cloudfront.create_distribution",
        "Distribution.ARN",
        DistributionConfig={
            "CallerReference": "1",
            "Comment": "",
            "Enabled": False,
            "Origins": {"Quantity": 1, "Items": [origin]},
            "DefaultCacheBehavior": behaviour,
        },
    )
    make_as(
        "cloudfront:origin-access-control/{}",
        "cloudfront.create_origin_access_control",
        "OriginAccessControl.Id",
        OriginAccessControlConfig={
            "Name": "lab",
            "SigningProtocol": "sigv4",
            "SigningBehavior": "always",
            "OriginAccessControlOriginType": "s3",
        },
    )

    visible = {"SampledRequestsEnabled": False, "CloudWatchMetricsEnabled": False, "MetricName": "lab"}
    for scope in ["REGIONAL", "CLOUDFRONT"]:
        make(
            "wafv2.create_web_acl",
            "Summary.ARN",
            Name=scope.lower(),
            Scope=scope,
            DefaultAction={"Allow": {}},
            VisibilityConfig=visible,
        )
        make(
            "wafv2.create_ip_set", "Summary.ARN", Name=scope.lower(), Scope=scope, IPAddressVersion="IPV4", Addresses=[]
        )
        make(
            "wafv2.create_rule_group",
            "Summary.ARN",
            Name=scope.lower(),
            Scope=scope,
            Capacity=1,
            VisibilityConfig=visible,
        )
    # moto gives a regional ARN to one for CloudFront.
    make(
        "wafv2.create_regex_pattern_set",
        "Summary.ARN",
        Name="lab",
        Scope="REGIONAL",
        RegularExpressionList=[{"RegexString": "a"}],
    )
    make_as(
        "shield:protection/{}",
        "shield.create_protection",
        "ProtectionId",
        Name="lab",
        ResourceArn=f"arn:aws:cloudfront::{ACCOUNT}:distribution/E1",
    )


def identity(_: Network) -> None:
    for name, path in [("lab", "/"), ("nested", "/team/a/")]:
        make("iam.create_role", "Role.Arn", RoleName=name, Path=path, AssumeRolePolicyDocument=TRUST)
        make("iam.create_user", "User.Arn", UserName=name, Path=path)
        make("iam.create_group", "Group.Arn", GroupName=name, Path=path)
        make("iam.create_policy", "Policy.Arn", PolicyName=name, Path=path, PolicyDocument=POLICY)
        make("iam.create_instance_profile", "InstanceProfile.Arn", InstanceProfileName=name, Path=path)
    make(
        "iam.create_open_id_connect_provider",
        "OpenIDConnectProviderArn",
        Url="https://id.lab.example/a",
        ThumbprintList=["a" * 40],
        ClientIDList=["lab"],
    )
    make("iam.create_saml_provider", "SAMLProviderArn", Name="lab", SAMLMetadataDocument="a" * 1000)
    make(
        "iam.upload_server_certificate",
        "ServerCertificateMetadata.Arn",
        ServerCertificateName="lab",
        CertificateBody="made-up",
        PrivateKey="made-up",
    )

    key = make("kms.create_key", "KeyMetadata.Arn")
    make_as("kms:alias/team/lab", "kms.create_alias", AliasName="alias/team/lab", TargetKeyId=key)
    make("secretsmanager.create_secret", "ARN", Name="team/lab-db", SecretString="made-up")
    make("cognito-idp.create_user_pool", "UserPool.Arn", PoolName="lab")
    make_as(
        "cognito-identity:identitypool/{}",
        "cognito-identity.create_identity_pool",
        "IdentityPoolId",
        IdentityPoolName="lab",
        AllowUnauthenticatedIdentities=False,
    )


def governance(net: Network) -> None:
    make("organizations.create_organization", "Organization.Arn", FeatureSet="ALL")
    make(
        "organizations.create_organizational_unit",
        "OrganizationalUnit.Arn",
        Name="lab",
        ParentId=call("organizations.list_roots", "Roots[0].Id"),
    )
    make(
        "organizations.create_policy",
        "Policy.PolicySummary.Arn",
        Name="lab",
        Description="lab",
        Type="SERVICE_CONTROL_POLICY",
        Content=POLICY,
    )
    member = call(
        "organizations.create_account", "CreateAccountStatus.AccountId", AccountName="lab", Email="lab@lab.example"
    )
    make("organizations.describe_account", "Account.Arn", AccountId=member)

    make_as(
        "budgets:budget/lab",
        "budgets.create_budget",
        AccountId=ACCOUNT,
        Budget={
            "BudgetName": "lab",
            "BudgetType": "COST",
            "TimeUnit": "MONTHLY",
            "BudgetLimit": {"Amount": "1", "Unit": "USD"},
        },
    )
    make(
        "ce.create_cost_category_definition",
        "CostCategoryArn",
        Name="lab",
        RuleVersion="CostCategoryExpression.v1",
        Rules=[{"Value": "a", "Rule": {"Tags": {"Key": "a", "Values": ["a"]}}}],
    )
    template = json.dumps({"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}}})
    make("cloudformation.create_stack", "StackId", StackName="lab", TemplateBody=template)
    make_as(
        "cloudformation:stackset/{}",
        "cloudformation.create_stack_set",
        "StackSetId",
        StackSetName="lab",
        TemplateBody=template,
    )
    make(
        "config.put_aggregation_authorization",
        "AggregationAuthorization.AggregationAuthorizationArn",
        AuthorizedAccountId="210987654321",
        AuthorizedAwsRegion=REGION,
    )
    make_as(
        "ds:directory/{}",
        "ds.create_directory",
        "DirectoryId",
        Name="lab.example",
        Password="Made-up-1234",
        Size="Small",
        VpcSettings={"VpcId": net.vpc, "SubnetIds": net.subnets},
    )
    detector = make_as("guardduty:detector/{}", "guardduty.create_detector", "DetectorId", Enable=True)
    make_as(
        f"guardduty:detector/{detector}/filter/lab",
        "guardduty.create_filter",
        DetectorId=detector,
        Name="lab",
        FindingCriteria={"Criterion": {"region": {"Equals": [REGION]}}},
    )
    make("ram.create_resource_share", "resourceShare.resourceShareArn", name="lab")
    query = json.dumps({"ResourceTypeFilters": ["AWS::AllSupported"], "TagFilters": [{"Key": "a", "Values": ["a"]}]})
    make(
        "resource-groups.create_group",
        "Group.GroupArn",
        Name="lab",
        ResourceQuery={"Type": "TAG_FILTERS_1_0", "Query": query},
    )
    make_as("securityhub:hub/default", "securityhub.enable_security_hub")


def compute(net: Network) -> None:
    image = call("ec2.describe_images", "Images[0].ImageId")
    instance = ec2(
        "instance",
        "run_instances",
        "Instances[0].InstanceId",
        ImageId=image,
        MinCount=1,
        MaxCount=1,
        SubnetId=net.subnets[0],
    )
    ec2("image", "create_image", "ImageId", InstanceId=instance, Name="lab")
    ec2(
        "launch-template",
        "create_launch_template",
        "LaunchTemplate.LaunchTemplateId",
        LaunchTemplateName="lab",
        LaunchTemplateData={"ImageId": image},
    )
    ec2(
        "dedicated-host",
        "allocate_hosts",
        "HostIds[0]",
        AvailabilityZone="us-east-1a",
        InstanceType="m5.large",
        Quantity=1,
    )

    call(
        "autoscaling.create_launch_configuration", LaunchConfigurationName="lab", ImageId=image, InstanceType="t3.micro"
    )
    make("autoscaling.describe_launch_configurations", "LaunchConfigurations[0].LaunchConfigurationARN")
    call(
        "autoscaling.create_auto_scaling_group",
        AutoScalingGroupName="lab",
        LaunchConfigurationName="lab",
        MinSize=0,
        MaxSize=1,
        VPCZoneIdentifier=net.subnets[0],
    )
    make("autoscaling.describe_auto_scaling_groups", "AutoScalingGroups[0].AutoScalingGroupARN")
    make(
        "autoscaling.put_scaling_policy",
        "PolicyARN",
        AutoScalingGroupName="lab",
        PolicyName="up",
        AdjustmentType="ChangeInCapacity",
        ScalingAdjustment=1,
    )

    environment = make(
        "batch.create_compute_environment",
        "computeEnvironmentArn",
        computeEnvironmentName="lab",
        type="UNMANAGED",
        state="ENABLED",
        serviceRole=ROLE,
    )
    make(
        "batch.create_job_queue",
        "jobQueueArn",
        jobQueueName="lab",
        state="ENABLED",
        priority=1,
        computeEnvironmentOrder=[{"order": 1, "computeEnvironment": environment}],
    )
    make(
        "batch.register_job_definition",
        "jobDefinitionArn",
        jobDefinitionName="lab",
        type="container",
        containerProperties={"image": "lab", "vcpus": 1, "memory": 128},
    )
    make("batch.create_scheduling_policy", "arn", name="lab")
    make("elasticbeanstalk.create_application", "Application.ApplicationArn", ApplicationName="lab")

    make(
        "lambda.create_function",
        "FunctionArn",
        FunctionName="lab",
        Runtime="python3.12",
        Role=ROLE,
        Handler="app.handler",
        Code={"ZipFile": zipped()},
    )
    make("lambda.publish_layer_version", "LayerVersionArn", LayerName="lab", Content={"ZipFile": zipped()})
    call("sqs.create_queue", QueueName="source")
    make_as(
        "lambda:event-source-mapping:{}",
        "lambda.create_event_source_mapping",
        "UUID",
        FunctionName="lab",
        EventSourceArn=f"arn:aws:sqs:{REGION}:{ACCOUNT}:source",
    )


def containers(net: Network) -> None:
    make("ecr.create_repository", "repository.repositoryArn", repositoryName="team/lab")
    make("ecs.create_cluster", "cluster.clusterArn", clusterName="lab")
    make(
        "ecs.register_task_definition",
        "taskDefinition.taskDefinitionArn",
        family="lab",
        containerDefinitions=[{"name": "a", "image": "a", "memory": 128}],
    )
    make(
        "ecs.create_service",
        "service.serviceArn",
        cluster="lab",
        serviceName="web",
        taskDefinition="lab",
        desiredCount=0,
        networkConfiguration={"awsvpcConfiguration": {"subnets": net.subnets, "securityGroups": [net.group]}},
    )
    make(
        "ecs.create_capacity_provider",
        "capacityProvider.capacityProviderArn",
        name="lab",
        autoScalingGroupProvider={"autoScalingGroupArn": "lab"},
    )
    make("eks.create_cluster", "cluster.arn", name="lab", roleArn=ROLE, resourcesVpcConfig={"subnetIds": net.subnets})
    make(
        "eks.create_nodegroup",
        "nodegroup.nodegroupArn",
        clusterName="lab",
        nodegroupName="workers",
        nodeRole=ROLE,
        subnets=net.subnets,
    )
    make(
        "eks.create_fargate_profile",
        "fargateProfile.fargateProfileArn",
        clusterName="lab",
        fargateProfileName="pods",
        podExecutionRoleArn=ROLE,
        selectors=[{"namespace": "a"}],
    )


def storage(_: Network) -> None:
    call("s3.create_bucket", Bucket="lab")
    arns.append("arn:aws:s3:::lab")
    make_as("s3:accesspoint/lab", "s3control.create_access_point", AccountId=ACCOUNT, Name="lab", Bucket="lab")
    make("s3tables.create_table_bucket", "arn", name="lab")
    make_as("glacier:vaults/lab", "glacier.create_vault", vaultName="lab")

    volume = ec2("volume", "create_volume", "VolumeId", AvailabilityZone="us-east-1a", Size=1)
    ec2("snapshot", "create_snapshot", "SnapshotId", VolumeId=volume)
    files = make_as("elasticfilesystem:file-system/{}", "efs.create_file_system", "FileSystemId", CreationToken="lab")
    make("efs.create_access_point", "AccessPointArn", FileSystemId=files)

    make("backup.create_backup_vault", "BackupVaultArn", BackupVaultName="lab")
    make(
        "backup.create_backup_plan",
        "BackupPlanArn",
        BackupPlan={"BackupPlanName": "lab", "Rules": [{"RuleName": "a", "TargetBackupVaultName": "lab"}]},
    )
    server = make_as("transfer:server/{}", "transfer.create_server", "ServerId")
    make_as(f"transfer:user/{server}/lab", "transfer.create_user", ServerId=server, UserName="lab", Role=ROLE)


def databases(net: Network) -> None:
    login = {"MasterUsername": "lab", "MasterUserPassword": "Made-up-1234"}
    make(
        "dynamodb.create_table",
        "TableDescription.TableArn",
        TableName="lab",
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
    )
    make(
        "dax.create_cluster",
        "Cluster.ClusterArn",
        ClusterName="lab",
        NodeType="dax.t3.small",
        ReplicationFactor=1,
        IamRoleArn=ROLE,
    )
    make("dsql.create_cluster", "arn")
    make_as(
        "dms:subgrp:lab",
        "dms.create_replication_subnet_group",
        ReplicationSubnetGroupIdentifier="lab",
        ReplicationSubnetGroupDescription="lab",
        SubnetIds=net.subnets,
    )

    make(
        "rds.create_db_instance",
        "DBInstance.DBInstanceArn",
        DBInstanceIdentifier="lab",
        Engine="postgres",
        DBInstanceClass="db.t3.micro",
        AllocatedStorage=20,
        **login,
    )
    make(
        "rds.create_db_cluster",
        "DBCluster.DBClusterArn",
        DBClusterIdentifier="lab",
        Engine="aurora-postgresql",
        **login,
    )
    make("rds.create_db_snapshot", "DBSnapshot.DBSnapshotArn", DBInstanceIdentifier="lab", DBSnapshotIdentifier="lab")
    make(
        "rds.create_db_cluster_snapshot",
        "DBClusterSnapshot.DBClusterSnapshotArn",
        DBClusterIdentifier="lab",
        DBClusterSnapshotIdentifier="lab",
    )
    make(
        "rds.create_db_subnet_group",
        "DBSubnetGroup.DBSubnetGroupArn",
        DBSubnetGroupName="lab",
        DBSubnetGroupDescription="lab",
        SubnetIds=net.subnets,
    )
    make(
        "rds.create_db_parameter_group",
        "DBParameterGroup.DBParameterGroupArn",
        DBParameterGroupName="lab",
        DBParameterGroupFamily="postgres16",
        Description="lab",
    )
    make(
        "rds.create_db_cluster_parameter_group",
        "DBClusterParameterGroup.DBClusterParameterGroupArn",
        DBClusterParameterGroupName="lab",
        DBParameterGroupFamily="aurora-postgresql16",
        Description="lab",
    )
    make(
        "rds.create_option_group",
        "OptionGroup.OptionGroupArn",
        OptionGroupName="lab",
        EngineName="mysql",
        MajorEngineVersion="8.0",
        OptionGroupDescription="lab",
    )
    make(
        "rds.create_event_subscription",
        "EventSubscription.EventSubscriptionArn",
        SubscriptionName="lab",
        SnsTopicArn=f"arn:aws:sns:{REGION}:{ACCOUNT}:lab",
    )
    make(
        "rds.create_global_cluster",
        "GlobalCluster.GlobalClusterArn",
        GlobalClusterIdentifier="lab",
        Engine="aurora-postgresql",
    )

    make(
        "elasticache.create_cache_cluster",
        "CacheCluster.ARN",
        CacheClusterId="lab",
        Engine="memcached",
        NumCacheNodes=1,
        CacheNodeType="cache.t3.micro",
    )
    make(
        "elasticache.create_replication_group",
        "ReplicationGroup.ARN",
        ReplicationGroupId="group",
        ReplicationGroupDescription="lab",
        Engine="redis",
        CacheNodeType="cache.t3.micro",
        NumCacheClusters=1,
    )
    make(
        "elasticache.create_cache_subnet_group",
        "CacheSubnetGroup.ARN",
        CacheSubnetGroupName="lab",
        CacheSubnetGroupDescription="lab",
        SubnetIds=net.subnets,
    )
    make(
        "elasticache.create_user",
        "ARN",
        UserId="lab",
        UserName="lab",
        Engine="redis",
        AccessString="on",
        NoPasswordRequired=True,
    )
    make("memorydb.create_subnet_group", "SubnetGroup.ARN", SubnetGroupName="lab", SubnetIds=net.subnets)
    make(
        "memorydb.create_cluster",
        "Cluster.ARN",
        ClusterName="lab",
        NodeType="db.t4g.small",
        ACLName="open-access",
        SubnetGroupName="lab",
    )
    make("opensearch.create_domain", "DomainStatus.ARN", DomainName="lab")

    make_as(
        "redshift:cluster:lab",
        "redshift.create_cluster",
        ClusterIdentifier="lab",
        NodeType="ra3.large",
        ClusterType="single-node",
        **login,
    )
    make_as(
        "redshift:subnetgroup:lab",
        "redshift.create_cluster_subnet_group",
        ClusterSubnetGroupName="lab",
        Description="lab",
        SubnetIds=net.subnets,
    )
    make_as(
        "redshift:parametergroup:lab",
        "redshift.create_cluster_parameter_group",
        ParameterGroupName="lab",
        ParameterGroupFamily="redshift-1.0",
        Description="lab",
    )
    make_as(
        "redshift:snapshotcopygrant:lab",
        "redshift.create_snapshot_copy_grant",
        SnapshotCopyGrantName="lab",
        KmsKeyId="lab",
    )


def analytics(_: Network) -> None:
    make_as("athena:workgroup/lab", "athena.create_work_group", Name="lab")
    make_as(
        "athena:datacatalog/lab",
        "athena.create_data_catalog",
        Name="lab",
        Type="GLUE",
        Parameters={"catalog-id": ACCOUNT},
    )
    make(
        "emr.run_job_flow",
        "ClusterArn",
        Name="lab",
        ReleaseLabel="emr-7.0.0",
        JobFlowRole="lab",
        ServiceRole="lab",
        Instances={"InstanceCount": 1, "MasterInstanceType": "m5.large", "KeepJobFlowAliveWhenNoSteps": True},
    )
    make("emr-serverless.create_application", "arn", name="lab", releaseLabel="emr-6.6.0", type="SPARK")
    make(
        "kinesisanalyticsv2.create_application",
        "ApplicationDetail.ApplicationARN",
        ApplicationName="lab",
        RuntimeEnvironment="FLINK-1_18",
        ServiceExecutionRole=ROLE,
    )

    make_as("glue:database/lab", "glue.create_database", DatabaseInput={"Name": "lab"})
    make_as("glue:table/lab/orders", "glue.create_table", DatabaseName="lab", TableInput={"Name": "orders"})
    make_as(
        "glue:job/lab",
        "glue.create_job",
        Name="lab",
        Role=ROLE,
        Command={"Name": "glueetl", "ScriptLocation": "s3://lab/a"},
    )
    make_as(
        "glue:crawler/lab",
        "glue.create_crawler",
        Name="lab",
        Role=ROLE,
        DatabaseName="lab",
        Targets={"S3Targets": [{"Path": "s3://lab"}]},
    )
    make_as("glue:trigger/lab", "glue.create_trigger", Name="lab", Type="ON_DEMAND", Actions=[{"JobName": "lab"}])
    make_as("glue:workflow/lab", "glue.create_workflow", Name="lab")
    make_as(
        "glue:connection/lab",
        "glue.create_connection",
        ConnectionInput={"Name": "lab", "ConnectionType": "NETWORK", "ConnectionProperties": {}},
    )
    make("glue.create_registry", "RegistryArn", RegistryName="lab")
    make(
        "glue.create_schema",
        "SchemaArn",
        RegistryId={"RegistryName": "lab"},
        SchemaName="order",
        DataFormat="JSON",
        Compatibility="NONE",
        SchemaDefinition="{}",
    )

    make(
        "sagemaker.create_model", "ModelArn", ModelName="lab", ExecutionRoleArn=ROLE, PrimaryContainer={"Image": "lab"}
    )
    make(
        "sagemaker.create_endpoint_config",
        "EndpointConfigArn",
        EndpointConfigName="lab",
        ProductionVariants=[
            {"VariantName": "a", "ModelName": "lab", "InitialInstanceCount": 1, "InstanceType": "ml.t2.medium"}
        ],
    )
    make("sagemaker.create_endpoint", "EndpointArn", EndpointName="lab", EndpointConfigName="lab")
    make(
        "sagemaker.create_notebook_instance",
        "NotebookInstanceArn",
        NotebookInstanceName="lab",
        InstanceType="ml.t2.medium",
        RoleArn=ROLE,
    )


def messaging(net: Network) -> None:
    queue = f"arn:aws:sqs:{REGION}:{ACCOUNT}:lab"
    make_as("sqs:lab", "sqs.create_queue", QueueName="lab")
    topic = make("sns.create_topic", "TopicArn", Name="lab")
    make("sns.subscribe", "SubscriptionArn", TopicArn=topic, Protocol="sqs", Endpoint=queue)
    make(
        "sns.create_platform_application",
        "PlatformApplicationArn",
        Name="lab",
        Platform="GCM",
        Attributes={"PlatformCredential": "made-up"},
    )

    bus = make("events.create_event_bus", "EventBusArn", Name="lab")
    make("events.put_rule", "RuleArn", Name="nightly", ScheduleExpression="rate(1 day)")
    make("events.put_rule", "RuleArn", Name="routed", EventBusName="lab", EventPattern='{"source":["a"]}')
    make("events.create_archive", "ArchiveArn", ArchiveName="lab", EventSourceArn=bus)
    connection = make(
        "events.create_connection",
        "ConnectionArn",
        Name="lab",
        AuthorizationType="API_KEY",
        AuthParameters={"ApiKeyAuthParameters": {"ApiKeyName": "a", "ApiKeyValue": "made-up"}},
    )
    make(
        "events.create_api_destination",
        "ApiDestinationArn",
        Name="lab",
        ConnectionArn=connection,
        InvocationEndpoint="https://lab.example",
        HttpMethod="GET",
    )
    make("scheduler.create_schedule_group", "ScheduleGroupArn", Name="lab")
    make(
        "scheduler.create_schedule",
        "ScheduleArn",
        Name="nightly",
        GroupName="lab",
        ScheduleExpression="rate(1 day)",
        FlexibleTimeWindow={"Mode": "OFF"},
        Target={"Arn": queue, "RoleArn": ROLE},
    )
    make("pipes.create_pipe", "Arn", Name="lab", Source=queue, Target=queue, RoleArn=ROLE)
    make("stepfunctions.create_activity", "activityArn", name="lab")
    make(
        "stepfunctions.create_state_machine",
        "stateMachineArn",
        name="lab",
        roleArn=ROLE,
        definition=json.dumps({"StartAt": "a", "States": {"a": {"Type": "Succeed"}}}),
    )

    make_as("kinesis:stream/lab", "kinesis.create_stream", StreamName="lab", ShardCount=1)
    make(
        "firehose.create_delivery_stream",
        "DeliveryStreamARN",
        DeliveryStreamName="lab",
        ExtendedS3DestinationConfiguration={"RoleARN": ROLE, "BucketARN": "arn:aws:s3:::lab"},
    )
    broker = {"EngineType": "ACTIVEMQ", "EngineVersion": "5.18"}
    make("mq.create_configuration", "Arn", Name="lab", **broker)
    make_as(
        "mq:broker:lab:{}",
        "mq.create_broker",
        "BrokerId",
        BrokerName="lab",
        DeploymentMode="SINGLE_INSTANCE",
        HostInstanceType="mq.t3.micro",
        PubliclyAccessible=False,
        Users=[{"Username": "lab", "Password": "Made-up-1234"}],
        **broker,
    )

    make_as("ses:identity/lab.example", "sesv2.create_email_identity", EmailIdentity="lab.example")
    make_as("ses:configuration-set/lab", "sesv2.create_configuration_set", ConfigurationSetName="lab")
    make_as("ses:contact-list/lab", "sesv2.create_contact_list", ContactListName="lab")
    make_as("ses:dedicated-ip-pool/lab", "sesv2.create_dedicated_ip_pool", PoolName="lab", ScalingMode="STANDARD")
    make_as(
        "ses:template/lab",
        "ses.create_template",
        Template={"TemplateName": "lab", "SubjectPart": "a", "TextPart": "a", "HtmlPart": "a"},
    )


def operations(_: Network) -> None:
    make_as("ssm:parameter/plain", "ssm.put_parameter", Name="plain", Value="a", Type="String")
    make_as("ssm:parameter/team/lab", "ssm.put_parameter", Name="/team/lab", Value="a", Type="String")
    steps = [{"action": "aws:runShellScript", "name": "a", "inputs": {"runCommand": ["true"]}}]
    make_as(
        "ssm:document/lab",
        "ssm.create_document",
        Name="lab",
        DocumentType="Command",
        DocumentFormat="JSON",
        Content=json.dumps({"schemaVersion": "2.2", "mainSteps": steps}),
    )
    make_as(
        "ssm:maintenancewindow/{}",
        "ssm.create_maintenance_window",
        "WindowId",
        Name="lab",
        Schedule="rate(1 day)",
        Duration=2,
        Cutoff=1,
        AllowUnassociatedTargets=False,
    )
    make_as("ssm:patchbaseline/{}", "ssm.create_patch_baseline", "BaselineId", Name="lab")
    application = make_as("appconfig:application/{}", "appconfig.create_application", "Id", Name="lab")
    make_as(
        f"appconfig:application/{application}/configurationprofile/{{}}",
        "appconfig.create_configuration_profile",
        "Id",
        ApplicationId=application,
        Name="lab",
        LocationUri="hosted",
    )

    make_as("logs:log-group:/team/lab:*", "logs.create_log_group", logGroupName="/team/lab")
    make_as(
        "logs:log-group:/team/lab:log-stream:a", "logs.create_log_stream", logGroupName="/team/lab", logStreamName="a"
    )
    make(
        "logs.put_destination",
        "destination.arn",
        destinationName="lab",
        targetArn=f"arn:aws:kinesis:{REGION}:{ACCOUNT}:stream/lab",
        roleArn=ROLE,
    )
    make(
        "logs.put_delivery_destination",
        "deliveryDestination.arn",
        name="lab",
        deliveryDestinationConfiguration={"destinationResourceArn": "arn:aws:s3:::lab"},
    )
    make(
        "logs.put_delivery_source",
        "deliverySource.arn",
        name="lab",
        logType="ACCESS_LOGS",
        resourceArn=f"arn:aws:cloudfront::{ACCOUNT}:distribution/E1",
    )
    make_as(
        "cloudwatch:alarm:team/lab",
        "cloudwatch.put_metric_alarm",
        AlarmName="team/lab",
        MetricName="a",
        Namespace="a",
        Statistic="Sum",
        Period=60,
        EvaluationPeriods=1,
        Threshold=1,
        ComparisonOperator="GreaterThanThreshold",
    )
    make_as("cloudwatch:dashboard/lab", "cloudwatch.put_dashboard", DashboardName="lab", DashboardBody='{"widgets":[]}')
    make("cloudtrail.create_trail", "TrailARN", Name="lab", S3BucketName="lab")
    workspace = make_as("aps:workspace/{}", "amp.create_workspace", "workspaceId", alias="lab")
    make("amp.create_rule_groups_namespace", "arn", workspaceId=workspace, name="lab", data=b"groups: []")
    make_as(
        "synthetics:canary:lab",
        "synthetics.create_canary",
        Name="lab",
        Code={"Handler": "a.handler"},
        ArtifactS3Location="s3://lab",
        ExecutionRoleArn=ROLE,
        Schedule={"Expression": "rate(1 hour)"},
        RuntimeVersion="syn-1",
    )


def delivery(_: Network) -> None:
    make(
        "codebuild.create_project",
        "project.arn",
        name="lab",
        serviceRole=f"arn:aws:iam::{ACCOUNT}:role/service-role/lab",
        source={"type": "S3", "location": "lab/a.zip"},
        artifacts={"type": "NO_ARTIFACTS"},
        environment={"type": "LINUX_CONTAINER", "image": "lab", "computeType": "BUILD_GENERAL1_SMALL"},
    )
    make("codecommit.create_repository", "repositoryMetadata.Arn", repositoryName="lab")
    make_as(
        "codedeploy:application:lab", "codedeploy.create_application", applicationName="lab", computePlatform="Server"
    )
    make_as(
        "codedeploy:deploymentgroup:lab/web",
        "codedeploy.create_deployment_group",
        applicationName="lab",
        deploymentGroupName="web",
        serviceRoleArn=ROLE,
    )

    role = call(
        "iam.create_role",
        "Role.Arn",
        RoleName="pipeline",
        AssumeRolePolicyDocument=TRUST.replace("lambda", "codepipeline"),
    )
    action = {
        "name": "a",
        "actionTypeId": {"category": "Approval", "owner": "AWS", "provider": "Manual", "version": "1"},
    }
    stages = [{"name": name, "actions": [action]} for name in ["first", "second"]]
    make_as(
        "codepipeline:lab",
        "codepipeline.create_pipeline",
        pipeline={"name": "lab", "roleArn": role, "artifactStore": {"type": "S3", "location": "lab"}, "stages": stages},
    )


def make_all() -> list[str]:
    """The ARNs of all that was made."""
    net = Network()
    makers: list[Callable[[Network], None]] = [
        identity,
        storage,
        network,
        balancers,
        names,
        edge,
        governance,
        compute,
        containers,
        databases,
        analytics,
        messaging,
        operations,
        delivery,
    ]
    for maker in makers:
        maker(net)
    return arns
