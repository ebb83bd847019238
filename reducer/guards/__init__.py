"""The words that limit a claim, and the constraints that follow from them."""
