"""What is saved in the .blend file, and the options that panels and operators share."""
