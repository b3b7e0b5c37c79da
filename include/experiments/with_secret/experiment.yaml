name: with_secret
description: Gets Airflow's variable example_token. Add that under Admin > Variables, or set AIRFLOW_VAR_EXAMPLE_TOKEN.
tags: [example]
command: echo "The token is $API_TOKEN, which has ${#API_TOKEN} characters."
secrets: {API_TOKEN: {variable: example_token}}
