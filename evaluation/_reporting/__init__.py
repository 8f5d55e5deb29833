"""What the study and the tournament share: tables, plots and the page that holds them."""
