"""The JSON Schema of each command, for `scripts.gen_json_schemas`."""
