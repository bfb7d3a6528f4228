web: . scripts/procfile.sh && exec voicebooth web
worker: . scripts/procfile.sh && exec voicebooth worker
redis: . scripts/procfile.sh && run_redis
