"""Signs in when first needed, and runs tools for the front ends."""
