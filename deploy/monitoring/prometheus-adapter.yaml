# Helm values for prometheus-adapter, which hands this figure to the browser workers' autoscaler.
rules:
  external:
    - seriesQuery: gofer:browser_demand
      name: { as: gofer_browser_demand }
      resources: { namespaced: false }
      metricsQuery: max(gofer:browser_demand)
