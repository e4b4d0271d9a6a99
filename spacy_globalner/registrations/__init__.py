"""The functions that configs name. Their imports wait until they are called."""
