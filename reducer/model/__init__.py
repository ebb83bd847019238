"""What has been learned: the saved models, and their two networks at run time."""
