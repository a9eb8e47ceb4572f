"""The methods behind the planning tools: deserts, scenarios and the choice of sites."""
