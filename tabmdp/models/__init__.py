"""Models from what users have: arrays, functions and Gymnasium's environments."""
