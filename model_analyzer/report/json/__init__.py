"""The JSON report, as schema/report.schema.json describes it. Keys are added, never renamed or removed."""
