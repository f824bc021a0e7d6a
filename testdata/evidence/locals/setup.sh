# A stack with no difference, whose values the plan's configuration does not hold.
$TF apply -auto-approve
