"""What every report shares: tables, plots and the page that holds them."""
