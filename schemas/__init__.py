"""The stored formats: Arrow schemas and the manifest, each with a version."""
