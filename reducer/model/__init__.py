"""What the deletion methods have learned: the saved model, and its network at run time."""
