"""Files that people give and get: domain lists, spreadsheets and exports."""
