# Puts seccomp.json where each node's kubelet looks for it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: seccomp
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: seccomp }
  template:
    metadata:
      labels: { app.kubernetes.io/component: seccomp }
    spec:
      serviceAccountName: gofer
      nodeSelector: { kubernetes.io/os: linux }
      terminationGracePeriodSeconds: 1
      securityContext:
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: copy
          image: busybox:1.37.0
          command: [sh, -c, cp /given/seccomp.json /node/new && mv /node/new /node/seccomp.json]
          securityContext:
            runAsUser: 0 # who owns the kubelet's folder
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            limits: { cpu: 10m, memory: 32Mi }
          volumeMounts:
            - { name: given, mountPath: /given }
            - { name: node, mountPath: /node }
      containers:
        - name: rest
          image: registry.k8s.io/pause:3.10
          securityContext:
            runAsUser: 65535
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            limits: { cpu: 10m, memory: 32Mi }
      volumes:
        - name: given
          configMap: { name: seccomp }
        - name: node
          hostPath: { path: /var/lib/kubelet/seccomp/gofer, type: DirectoryOrCreate }
