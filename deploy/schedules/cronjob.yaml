# NEVER RUN: this file has only been checked against Kubernetes' schemas. See docs/deployment.md.
#
# A nightly build on the cluster of ../flink/kubernetes.yaml. Replace the image and the recipe's address.
# Without the options after --, the build runs in this pod, and needs no Flink.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tersely-nightly
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  successfulJobsHistoryLimit: 7
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      # A retry continues from the finished parts. Status 2 is a wrong call, which no retry mends.
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: driver, operator: In, values: [2]}
          - action: Ignore
            onPodConditions:
              - {type: DisruptionTarget, status: "True"}
      activeDeadlineSeconds: 82800
      template:
        metadata:
          labels: {app: tersely, component: driver}
        spec:
          restartPolicy: Never
          serviceAccountName: tersely
          securityContext: {runAsNonRoot: true, runAsUser: 9999}
          terminationGracePeriodSeconds: 120
          containers:
            - name: driver
              image: registry.example.com/tersely-flink:1
              args:
                - tersely
                - build
                - s3://my-bucket/nightly.toml
                - --
                - --runner=FlinkRunner
                - --flink_master=jobmanager:8081
                - --flink_job_server_jar=/opt/job-server/job-server.jar
                - --environment_type=PROCESS
              envFrom:
                - secretRef: {name: tersely-storage, optional: true}
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {memory: 8Gi}
