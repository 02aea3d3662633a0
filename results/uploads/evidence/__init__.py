"""What people add by hand beside the measurements: screenshots, facts and inventories."""
