jobs:
  delay: 5
mail:
  delay: 10
