# Arenas under Agones. Each is a zone with its pod's name. You supply the image, with your game at
# /game, the secret, and an ingress that leads https://NAME.arenas.example.com/ to the pod NAME.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: web
          portPolicy: Dynamic
          containerPort: 7878
          protocol: TCP
      health:
        # The first start compiles the mods.
        initialDelaySeconds: 120
        periodSeconds: 5
      counters:
        players:
          count: 0
          # Above --max-players, since operators and bots count too.
          capacity: 1000
      template:
        spec:
          containers:
            - name: roost
              image: registry.example.com/my-game:1
              args:
                - serve
                - /game
                - --config=/game/config/zones/arena.toml
                - --listen=0.0.0.0:7878
                - --zone=$(POD_NAME)
                - --public-url=https://$(POD_NAME).arenas.example.com/
              env:
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: ROOST_DATABASE
                  valueFrom:
                    secretKeyRef:
                      name: roost
                      key: database-url
              resources:
                requests:
                  cpu: "1"
                  memory: 1Gi
