from support.packs import rule_tests

test_rules = rule_tests(
    "infrastructure",
    r"""
    destroy-stack      terraform -chdir=infra destroy
    destroy-stack      terraform plan -destroy -out=p && terraform apply p
    destroy-stack      terragrunt run --all -- destroy
    destroy-stack      pulumi -s live down -y
    destroy-stack      yarn sls remove --stage live
    delete-state       tofu state rm aws_db_instance.main
    cloud-delete       gcloud --quiet run services delete api
    cloud-delete       gcloud storage rm -r gs://media
    cloud-delete       az storage blob delete-batch -s media
    cloud-delete       az keyvault purge -n keys
    cloud-delete       heroku apps:destroy -a shop --confirm shop
    cloud-delete       npx wrangler kv:namespace delete --binding A
    cloud-delete       vercel --yes remove shop
    aws-delete         aws --region eu-west-1 logs delete-log-group --log-group-name a
    aws-delete         aws ecr batch-delete-image --repository-name a
    aws-delete         aws kms schedule-key-deletion --key-id a
    delete-objects     gsutil -h a:b -m rm gs://media/a
    delete-objects     rclone purge store:media
    sync-delete        aws s3 sync dist s3://site --delete --acl private
    kubernetes-data    kubectl delete --wait=false pod/a pvc/b
    kubernetes-data    kubectl delete deploy,pvc -l app=shop
    kubernetes-data    kubectl get ns -o name | xargs kubectl delete
    kubernetes-data    kubectl delete -f - <<EOF⏎kind: Namespace⏎EOF
    kubernetes-all     kubectl -n shop delete pods --all
    uninstall-release  helm -n shop uninstall db
    delete-volumes     docker volume ls -q | xargs docker volume rm
    compose-volumes    docker-compose -f a.yml down --volumes
    delete-machine     vagrant destroy -f
    destroy-secrets    vault secrets disable kv/
    destroy-secrets    vault kv destroy -mount=secret -versions=2 app
    destroy-secrets    bao kv metadata delete secret/app
    pass               vault kv delete secret/app
    pass               vault kv get secret/destroy
    pass               vault secrets disable -help
    cloud-delete       az search service delete -n a
    destroy-stack      az deployment group create --mode Complete -f main.bicep
    pass               gcloud scheduler jobs run purge-old
    pass               gcloud run deploy delete-user
    pass               terraform plan -destroy -out=p && terraform show p
    pass               terraform apply -destroy=false
    pass               terraform workspace select destroy
    pass               gcloud compute instances describe delete
    pass               gcloud compute instances delete --help
    pass               gcloud config configurations delete old
    pass               gcloud projects remove-iam-policy-binding shop
    pass               az vm list --query delete
    pass               az extension remove -n a
    pass               heroku run rake destroy
    pass               npx wrangler kv key delete a --local
    pass               aws s3 ls rm
    pass               aws rds delete-db-instance help
    pass               aws cloudformation wait stack-delete-complete
    pass               aws sqs delete-message --receipt-handle a
    pass               aws --endpoint-url http://localhost:4566 s3 rb s3://a
    pass               aws s3 sync s3://site copy --delete
    pass               kubectl delete pod pvc -n ns
    pass               kubectl get pods -o name | xargs kubectl delete
    pass               helm plugin uninstall diff
    pass               docker compose down --remove-orphans
    pass               docker compose -p shop-test down -v
    pass               docker system prune -af
    destroy-stack      docker run --rm hashicorp/terraform:1.9 destroy
    aws-delete         docker run public.ecr.aws/aws-cli/aws-cli s3 rb s3://a
    pass               docker run --rm hashicorp/terraform:1.9 plan -destroy
    pass               docker run --entrypoint echo hashicorp/terraform destroy
    destroy-stack      npm run cdk destroy
    destroy-stack      kamal accessory remove db
    delete-objects     hdfs dfs -rm -r -skipTrash /data
    delete-objects     crane delete example.com/app:1
    delete-objects     hf repo delete acme/model
    delete-backups     restic -r store forget --keep-last 1 --prune
    delete-backups     borg delete store::old
    delete-machine     incus delete web --force
    delete-machine     ddev delete -Oy
    delete-machine     lando destroy -y
    delete-machine     wsl --unregister Ubuntu
    cloud-delete       az cdn endpoint delete -n a
    pass               az cdn endpoint purge -n a --content-paths '/*'
    pass               fastly purge --all
    pass               hdfs dfs -rm /data/a
    pass               restic forget --keep-last 1 --dry-run
    pass               ddev delete
    pass               incus config device remove web a
    """,
)
