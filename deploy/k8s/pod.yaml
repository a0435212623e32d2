# A patch: what every pod that runs `gofer` has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      enableServiceLinks: false # they would set GOFER_PORT to an address
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gofer
          envFrom:
            - configMapRef: { name: gofer }
          env:
            - name: GOFER_DATABASE_URL
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_DATABASE_URL } }
            - name: GOFER_S3_ACCESS_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_S3_ACCESS_KEY } }
            - name: GOFER_S3_SECRET_KEY
              valueFrom: { secretKeyRef: { name: gofer, key: GOFER_S3_SECRET_KEY } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: tls, mountPath: /etc/gofer/tls, readOnly: true }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 10Gi }
        - name: tls
          secret: { secretName: gofer-tls, optional: true, defaultMode: 0440 }
