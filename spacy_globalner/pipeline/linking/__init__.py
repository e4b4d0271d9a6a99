"""The linker's steps around the network: candidates, selection, short forms and evidence."""
