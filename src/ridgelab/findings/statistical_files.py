from ridgelab.findings.files import UserMissing as UserMissing
