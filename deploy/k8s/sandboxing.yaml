# A patch for the pods that start bubblewrap or Chromium, which make namespaces and mount in them.
# The runtime's seccomp and AppArmor profiles refuse that. The pod's own user namespace makes up
# for some of it: its users are nobody on the node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      hostUsers: false
      securityContext:
        seccompProfile: { type: Localhost, localhostProfile: gofer/seccomp.json }
        appArmorProfile: { type: Unconfined }
