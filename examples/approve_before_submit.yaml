# gofer agent run examples/approve_before_submit.yaml \
#   --input form_url=https://... --input payee="Birch Labs" --input amount=120.50
title: Pay, with approval
description: Fills in a payment, and submits it only once a person has approved.
workflow_definition:
  parameters:
    - key: form_url
      parameter_type: workflow
      workflow_parameter_type: string
    - key: payee
      parameter_type: workflow
      workflow_parameter_type: string
    - key: amount
      parameter_type: workflow
      workflow_parameter_type: float
  blocks:
    - label: fill_in
      block_type: action
      url: "{{ form_url }}"
      navigation_goal: Fill in a payment of {{ amount }} to {{ payee }}. Don't submit it.

    - label: approval
      block_type: human_interaction
      instructions: Pay {{ amount }} to {{ payee }}?
      positive_descriptor: Pay
      negative_descriptor: Don't pay
      timeout_seconds: 86400

    - label: submit
      block_type: navigation
      navigation_goal: Submit the payment as it is filled in, and return its reference as data.
