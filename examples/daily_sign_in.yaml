# gofer credentials add admin --username ada --totp
# gofer agent push examples/daily_sign_in.yaml
# gofer schedule add "Daily sign-in" --cron "0 7 * * *" --input url=https://... --input login=admin
title: Daily sign-in
description: Signs in only when the saved profile has expired, and reads the start page.
persist_browser_session: true
workflow_definition:
  parameters:
    - { key: url, parameter_type: workflow, workflow_parameter_type: string }
    - { key: login, parameter_type: workflow, workflow_parameter_type: credential_id }
  blocks:
    - label: sign_in
      block_type: login
      url: "{{ url }}"
      parameter_keys: [login]

    - label: heading
      block_type: extraction
      data_extraction_goal: The page's main heading.
      data_schema: { heading: string }
