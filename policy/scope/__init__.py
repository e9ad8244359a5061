"""From the text of scope.json to the rules that the judge applies."""
