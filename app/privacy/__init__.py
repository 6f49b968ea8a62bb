"""What is owed to the people whose faces are held: erasing them in time, and showing them their data."""
